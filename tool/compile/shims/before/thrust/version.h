// Declares what Thrust 3 has dropped, as cub/version.cuh does.

#pragma once
#include_next <thrust/version.h>

#if THRUST_VERSION >= 300000
namespace thrust {
namespace __dropped {

template <class T> struct identity {
  __host__ __device__ const T &operator()(const T &) const;
};

template <class Argument, class Result> struct unary_function {
  typedef Argument argument_type;
  typedef Result result_type;
};

template <class First, class Second, class Result> struct binary_function {
  typedef First first_argument_type;
  typedef Second second_argument_type;
  typedef Result result_type;
};

} // namespace __dropped
using namespace __dropped;
} // namespace thrust
#endif
