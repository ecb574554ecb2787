/* The ways in which a thread spoils a launch. */
#pragma once

typedef enum FaultKind {
    FAULT_OUT_OF_BOUNDS,
    FAULT_FREED,
    FAULT_MISALIGNED,
    FAULT_ASSERTION,
    FAULT_TRAP,
    FAULT_HANG,
    FAULT_NAN, /* it stores one that the launch has made */
} FaultKind;
