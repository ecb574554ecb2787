#!/bin/sh
# On the remote machine: lists its GPUs as gpu-query does, and names its system.
# shellcheck disable=SC1091 # that machine's file
echo "system,$(. /etc/os-release && echo "$PRETTY_NAME"), $(uname -m)"

# A Jetson may have no nvidia-smi, but its device tree names the chip.
case $(tr '\0' ' ' 2>/dev/null </proc/device-tree/compatible) in
*tegra210*) capability=5.3 ;;
*tegra186*) capability=6.2 ;;
*tegra194*) capability=7.2 ;;
*tegra234*) capability=8.7 ;;
*tegra264*) capability=11.0 ;;
*)
    # Drivers before 510 have no compute_cap, and the field is left empty.
    query() { nvidia-smi --query-gpu="$1" --format=csv,noheader 2>/dev/null; }
    if gpus=$(query index,compute_cap,driver_version,name); then
        echo "$gpus" | sed 's/^/gpu,/'
    elif gpus=$(query index,driver_version,name); then
        echo "$gpus" | sed 's/,/,,/; s/^/gpu,/'
    fi
    exit
    ;;
esac
release=$(sed -n '1s/^# R\([0-9]*\).*REVISION: \([0-9.]*\).*/\1.\2/p' /etc/nv_tegra_release 2>/dev/null)
echo "gpu,0,$capability,Jetson Linux $release,$(tr -d '\0' </proc/device-tree/model)"
