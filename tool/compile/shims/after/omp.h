// nvcc finds this header through GCC, whose copy Clang cannot read. This one is
// found only if Clang's own OpenMP package is not installed.

#pragma once

extern "C" {
int omp_get_max_threads(void);
int omp_get_num_procs(void);
int omp_get_num_threads(void);
int omp_get_thread_num(void);
double omp_get_wtime(void);
int omp_in_parallel(void);
void omp_set_dynamic(int);
void omp_set_nested(int);
void omp_set_num_threads(int);
}
