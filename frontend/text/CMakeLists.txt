# What the library and its helper program share.
clcapture_library(clc_frontend_text clc_common)
