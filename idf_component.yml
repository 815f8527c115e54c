version: "0.1.0"
description: Runs unmodified .tflite models on microcontrollers
license: Apache-2.0
tags: [tflite, litert, tinyml, inference]
dependencies:
  idf: ">=5.0"
