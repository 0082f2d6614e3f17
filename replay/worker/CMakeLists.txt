# What runs in the worker process. Nothing else in clreplay calls OpenCL.
clcapture_library(clc_replay_worker clc_launch OpenCL::OpenCL)
