R"(
# PyTorch's tensors, in the form of the option TensorTypes.
at::{Tensor,TensorBase} = handle
c10::{ArrayRef,HeaderOnlyArrayRef,IntArrayRef} = list
at::Tensor*::{data_ptr,const_data_ptr,mutable_data_ptr,data} = data
at::Tensor*::{dim,ndimension} = rank
at::Tensor*::size = size
at::Tensor*::sizes = sizes
at::Tensor*::stride = stride
at::Tensor*::strides = strides
at::{Tensor*::numel,numel} = count
at::Tensor*::is_contiguous = is-contiguous
{at,torch}::{empty,zeros,ones,full,rand,randn} = new
at::Tensor::new_{empty,zeros,ones,full} = new
{at,torch}::{empty,zeros,ones,full,rand,randn}_like = new-like
at::Tensor::clone = new-like
at::Tensor*::contiguous = contiguous
at::Tensor::{to,cuda,toType} = convert
at::Tensor::{view,reshape} = reshape
at::Tensor::{flatten,squeeze,unsqueeze} = view
at::Tensor::narrow = narrow
at::Tensor::slice = slice
at::Tensor::{select,operator[[]]} = select
at::Tensor::{transpose,t} = transpose
at::Tensor::{zero_,fill_,copy_,detach} = self
c10::MessageLogger::MessageLogger = log
{c10,caffe2,at::Tensor,at::TensorBase}::* = opaque
)"
