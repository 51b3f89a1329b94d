    .syntax unified
    .thumb

    .section .isr_vector, "a"
    .word stack_top, Reset_Handler

    .section .text.Reset_Handler
    .global Reset_Handler
    .type Reset_Handler, %function
Reset_Handler:
    ldr r0, =bss_start
    movs r1, #0
    ldr r2, =bss_bytes
    bl memset
    b main
