#include <stdlib.h>
#define K(name, value) (__extension__({ static double v; static int s; if (!s) { const char *e = getenv(name); v = e ? atof(e) : (value); s = 1; } v; }))
