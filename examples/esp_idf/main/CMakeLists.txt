idf_component_register(SRCS main.c EMBED_FILES ../../digit_reader/digit_reader.tflite)
