add_library(dsp STATIC smooth.c)
