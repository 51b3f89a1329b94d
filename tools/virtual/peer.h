/* The injected crash of OpenOCD. */
#ifndef TOOLS_VIRTUAL_PEER_H
#define TOOLS_VIRTUAL_PEER_H

/* Kills the process at the other end of a loopback connection, if it is an OpenOCD. */
void peer_kill_openocd(int connection);

#endif
