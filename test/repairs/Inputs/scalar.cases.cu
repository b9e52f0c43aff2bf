CASE(overrun) {
  float *y = zeros<float>(n), *x = fractions<float>(n);
  runFirstLane(y, x, n);
  for (int i = 0; i < n; ++i)
    expect(y[i] == (x[i] > 0 ? x[i] : 0));
}

CASE(dropped) {
  int *y = zeros<int>(3 * n);
  for (int i = 0; i < 3 * n; ++i)
    y[i] = i + 1;
  runScaleRows(y, n);
  for (int i = 0; i < 3 * n; ++i)
    expect(y[i] == 3 * (i + 1));
}

CASE(skipped) {
  short *y = zeros<short>(n);
  runLeavesEarly(y, n);
  for (int i = 0; i < n; ++i)
    expect(y[i] == 1);
}

CASE(tails) {
  int *sums = zeros<int>(2), *x = zeros<int>(2 * n + 1);
  runRowSums(sums, x, n);
  expect(sums[0] == n && sums[1] == n && x[2 * n] == 1);
}

CASE(pitch) {
  float *y = zeros<float>(n + 16);
  runFirstEight(y, n + 8);
  for (int i = 0; i < n + 16; ++i)
    expect(y[i] == (i < 8 || i >= n + 8));
}

CASE(bytes) {
  char *workspace = zeros<char>(n + 16);
  runCarved(workspace, n);
  for (int i = 0; i < n + 16; ++i)
    expect((workspace[i] != 0) == (i >= n));
}
