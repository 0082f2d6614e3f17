clcapture_library(clc_host clc_results FOLDERS timeline model faults waste review)
