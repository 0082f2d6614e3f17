clcapture_library(clc_replay_engine clc_results)
# FlexBuffers' parsers of text, which are not used, would otherwise need a library.
set_source_files_properties(protocol.cpp PROPERTIES COMPILE_DEFINITIONS FLATBUFFERS_LOCALE_INDEPENDENT=0)
