#include <absent.h>
__global__ void lost() { absent::call(); }
