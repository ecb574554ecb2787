#!/bin/sh
# Whatever it is asked, it lists the one device.
echo 'GPU 0: Emulated H100'
