// nvcc finds this header through GCC, whose copy Clang cannot read. This one is
// found only if Clang's own OpenMP package is not installed.

#pragma once

#define __CUDA_TIDY_OMP_LOCK(Kind)                                             \
  struct omp_##Kind##_t {                                                      \
    void *_lk;                                                                 \
  };                                                                           \
  void omp_init_##Kind(omp_##Kind##_t *);                                      \
  void omp_destroy_##Kind(omp_##Kind##_t *);                                   \
  void omp_set_##Kind(omp_##Kind##_t *);                                       \
  void omp_unset_##Kind(omp_##Kind##_t *);                                     \
  int omp_test_##Kind(omp_##Kind##_t *);

extern "C" {
__CUDA_TIDY_OMP_LOCK(lock)
__CUDA_TIDY_OMP_LOCK(nest_lock)
int omp_get_dynamic(void);
int omp_get_level(void);
int omp_get_max_active_levels(void);
int omp_get_nested(void);
int omp_get_thread_limit(void);
void omp_set_max_active_levels(int);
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

#undef __CUDA_TIDY_OMP_LOCK
