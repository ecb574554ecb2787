/* The ways in which a thread ends a launch. */
#pragma once

typedef enum FaultKind {
    FAULT_OUT_OF_BOUNDS,
    FAULT_FREED,
    FAULT_MISALIGNED,
    FAULT_ASSERTION,
    FAULT_TRAP,
} FaultKind;
