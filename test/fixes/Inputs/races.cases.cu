constexpr int Rows = 3;
#define TABLE integers<int>(Rows * n + 32)

CASE(ownRows) { ownRows<<<2, 32>>>(TABLE, TABLE, Rows, n); }
CASE(restricted) { restricted<<<1, 32>>>(TABLE, TABLE, Rows, n); }
CASE(sameRow) { sameRow<<<2, 32>>>(TABLE, TABLE, Rows, n); }
CASE(anyPitch) { anyPitch<<<1, 32>>>(integers<int>(n + 64), Rows, n, n % 2 * 32); }
CASE(mayBeOneArray) {
  int *x = integers<int>((Rows + 1) * n);
  mayBeOneArray<<<1, 32>>>(x, x + n, Rows, n);
}
CASE(waitsAlready) { waitsAlready<<<1, 32>>>(TABLE, Rows, n); }
CASE(waitsSometimes) { waitsSometimes<<<1, 32>>>(TABLE, zeros<int>(1), n % 2, n); }
CASE(readBack) { readBack<<<1, min(n, 32)>>>(TABLE, zeros<int>(1), Rows, n); }
CASE(skipsRounds) { skipsRounds<<<1, 32>>>(TABLE, integers<int>(Rows, 2), Rows, n); }
CASE(wholeGrid) { wholeGrid<<<2, 8>>>(TABLE, Rows, n, 16); }
CASE(gridOverTwo) {
  int *x = integers<int>((Rows + 1) * n);
  gridOverTwo<<<2, 8>>>(x, x + n, Rows, n);
}
CASE(calledTwice) { calledTwice<<<1, 32>>>(TABLE, n); }
