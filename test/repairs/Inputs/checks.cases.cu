CASE(dropped) {
  int *x = integers<int>(n), *result = zeros<int>(1);
  if (n > 0)
    x[n - 1] = -1;
  runLeast(result, x, n);
  expect(*result == (n > 0 ? -1 : 0));
}

CASE(stride) {
  const int rows = layout == 2 ? 3 : 1 + n % 2;
  float *y = zeros<float>(rows * n);
  runFillRows(y, rows, n);
  for (int i = 0; i < rows * n; ++i)
    expect(y[i] == 1);
}

CASE(counted) {
  float *y = zeros<float>(n), *x = fractions<float>(n);
  runCopyQuads(y, x, n);
  for (int i = 0; i < n; ++i)
    expect(y[i] == x[i]);
}

CASE(offset) {
  float *x = fractions<float>(n + 2), *sum = zeros<float>(1);
  runAddPair(sum, {x, n});
  expect(*sum == x[n] + x[n + 1]);
}

CASE(branches) {
  int *y = zeros<int>(4), *z = zeros<int>(2);
  const int how = n % 5;
  tickets = 0;
  runMark(y, z, how);
  expect(tickets == (how < 2));
  expect(y[0] == (how == 0) && y[2] == (how == 2 ? 7 : 0));
  expect(z[0] == (how == 3 ? 8 : how == 1));
}

CASE(tails) { expect(runTails(n) == n); }

CASE(arrays) {
  int *y = zeros<int>(32);
  reversed<<<1, 32>>>(y);
  for (int i = 0; i < 32; ++i)
    expect(y[i] == 31 - i);
}
