// A stub for each function of libkiln. It hands its Entry to `forward`, which keeps the argument registers across
// prepareCall (see forward.cpp) and then jumps to the real function. That finds the stack as the caller left it, and
// returns or throws straight to the caller, so no signature has to be known.

#if defined(__x86_64__)
#include <cet.h>

.macro STUB entry
    _CET_ENDBR
    lea \entry(%rip), %r11
    jmp forward
.endm

// %rax counts the vector arguments of a variadic call.
.macro FORWARD_BODY
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    sub $128, %rsp
    .cfi_adjust_cfa_offset 128
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\n, 16 * \n(%rsp)
    .endr

    mov %r11, %rdi
    call prepareCall
    mov %rax, %r11

    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups 16 * \n(%rsp), %xmm\n
    .endr
    add $128, %rsp
    .cfi_adjust_cfa_offset -128
    .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%r11
.endm

#elif defined(__aarch64__)

.macro STUB entry
    adrp x9, \entry
    add x9, x9, :lo12:\entry
    b forward
.endm

// x8 points to the place for a large result.
.macro ARGUMENTS pair
    \pair x0, x1, [sp, 16]
    \pair x2, x3, [sp, 32]
    \pair x4, x5, [sp, 48]
    \pair x6, x7, [sp, 64]
    \pair x8, x9, [sp, 80]
    \pair q0, q1, [sp, 96]
    \pair q2, q3, [sp, 128]
    \pair q4, q5, [sp, 160]
    \pair q6, q7, [sp, 192]
.endm

.macro FORWARD_BODY
    stp x29, x30, [sp, -224]!
    .cfi_def_cfa_offset 224
    .cfi_offset x29, -224
    .cfi_offset x30, -216
    mov x29, sp
    ARGUMENTS stp

    mov x0, x9
    bl prepareCall
    mov x16, x0

    ARGUMENTS ldp
    ldp x29, x30, [sp], 224
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    br x16
.endm

#else
#error "ArrayFire's libraries need x86-64 or AArch64. Configure with -DKILN_ARRAYFIRE_NAMES=OFF"
#endif

.macro FORWARD name
    .section .rodata
.Lname_\name:
    .asciz "\name"

    .data
    .balign 8
.Lentry_\name:
    .quad .Lname_\name, 0

    .text
    .globl \name
    .type \name, %function
\name:
    STUB .Lentry_\name
    .size \name, . - \name
.endm

    .text
    .balign 16
    .type forward, %function
forward:
    .cfi_startproc
    FORWARD_BODY
    .cfi_endproc
    .size forward, . - forward

#include "functions.inc"

    .section .note.GNU-stack, "", %progbits
