static bool starts(int which, int *y) {
  void (*const plain[])(int *) = {withMessage, withMacro,  withWeakMacros,
                                  withThrow,   dropsError, inMacroArgument};
  if (which < 6)
    return plain[which](y), true;
  return which == 6   ? withError(y) == cudaSuccess
         : which == 7 ? withStatus(y) == Status::Done
         : which == 8 ? withNumber(y) == 0
                      : inLambda(y) == cudaSuccess;
}

template <int Which> void tryIdiom() {
  int *y = cases::zeros<int>(2);
  if (!starts(Which, y))
    return cases::refused();
  cases::expect(y[0] == 1 && y[1] == 1);
}

CASE(message) { tryIdiom<0>(); }
CASE(macro) { tryIdiom<1>(); }
CASE(weak) { tryIdiom<2>(); }
CASE(thrown) { tryIdiom<3>(); }
CASE(dropped) { tryIdiom<4>(); }
CASE(argument) { tryIdiom<5>(); }
CASE(error) { tryIdiom<6>(); }
CASE(status) { tryIdiom<7>(); }
CASE(number) { tryIdiom<8>(); }
CASE(lambda) { tryIdiom<9>(); }

CASE(overrun) {
  int *x = integers<int>(n), *sum = zeros<int>(1), wanted = 0;
  runTotal(sum, x, n);
  for (int i = 0; i < n; ++i)
    wanted += x[i];
  expect(*sum == wanted);
}
