/* Transmit-only UART drivers, 8N1. The board file picks one and gives its base and divisor. */
#include "harness.h"

#define UART_KIND_none 0
#define UART_KIND_stm32f1 1
#define UART_KIND_cmsdk 2

#ifndef UART_KIND
#define UART_KIND UART_KIND_none
#define UART_BASE 0x40000000U /* never used */
#define UART_DIVISOR 0U
#endif

#define UART(offset) REGISTER(UART_BASE + (offset))

/* USART1 on PA9. ST's RM0041, sections 6.3, 7.2 and 23.6. */
static void send_stm32f1(const char *text)
{
    enum {
        SR = 0x00,
        DR = 0x04,
        BRR = 0x08,
        CR1 = 0x0C
    };
    enum {
        SR_TC = 1U << 6,
        SR_TXE = 1U << 7,
        CR1_TE = 1U << 3,
        CR1_UE = 1U << 13
    };
    enum {
        IOPAEN = 1U << 2,
        USART1EN = 1U << 14,
        PA9_MODE = 0xF0,
        PA9_ALTERNATE_OUT = 0xB0
    };
    volatile uint32_t *rcc_apb2enr = &REGISTER(0x40021018U);
    volatile uint32_t *gpioa_crh = &REGISTER(0x40010804U);

    *rcc_apb2enr |= IOPAEN | USART1EN;
    *gpioa_crh = (*gpioa_crh & ~(uint32_t)PA9_MODE) | PA9_ALTERNATE_OUT;
    UART(BRR) = UART_DIVISOR;
    UART(CR1) = CR1_UE | CR1_TE;
    for (; *text != '\0'; text++) {
        while ((UART(SR) & SR_TXE) == 0) {
        }
        UART(DR) = (uint8_t)*text;
    }
    while ((UART(SR) & SR_TC) == 0) {
    }
}

/* Arm's Cortex-M System Design Kit, the APB UART. */
static void send_cmsdk(const char *text)
{
    enum {
        DATA = 0x00,
        STATE = 0x04,
        CTRL = 0x08,
        BAUDDIV = 0x10,
        TX_FULL = 1,
        TX_ENABLE = 1
    };
    UART(BAUDDIV) = UART_DIVISOR;
    UART(CTRL) = TX_ENABLE;
    for (; *text != '\0'; text++) {
        UART(DATA) = (uint8_t)*text;
        while ((UART(STATE) & TX_FULL) != 0) {
        }
    }
}

void harness_uart_send(const char *text)
{
    switch (UART_KIND) {
    case UART_KIND_stm32f1:
        send_stm32f1(text);
        break;
    case UART_KIND_cmsdk:
        send_cmsdk(text);
        break;
    default:
        break;
    }
}
