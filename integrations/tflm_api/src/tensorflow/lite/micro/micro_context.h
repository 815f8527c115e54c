#error "Tarn does not run kernels that are written for TFLM: write one with tarn/custom_operator.h"
