__global__ void negate(float *x, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    x[i] = -x[i];
}

void flip(float *x, int n) { negate<<<1, 256>>>(x, n); }
