CASE(sinceEpoch) {
  sinceEpoch<<<2, 32>>>(integers<int>(n + 8), 4, -4u, n);
  sinceEpoch<<<2, 32>>>(integers<int>(n + 4), -4u, -8u, n);
}
CASE(throughInt) { throughInt<<<2, 32>>>(integers<int>(2 * n + 8) + 8, -8, n); }
CASE(belowZero) {
  belowZero<<<1, 32>>>(integers<int>(n + 8) + 8, -8, n);
  belowZero<<<1, 32>>>(integers<int>(n + 8), 8, n + 8);
}
CASE(unsignedBound) {
  unsignedBound<<<1, 32>>>(integers<int>(n), -8, n);
  unsignedBound<<<1, 32>>>(integers<int>(n), 4, n);
}
CASE(farOrigin) { farOrigin<<<1, 32>>>(integers<int>(n), -100000, n - 100000); }
CASE(stopsEarly) {
  stopsEarly<<<1, 32>>>(integers<int>(256), 0, n);
  stopsEarly<<<1, 32>>>(integers<int>(256), -2u, n);
}
CASE(skipsSome) {
  skipsSome<<<1, 32>>>(integers<int>(256), 0, n);
  skipsSome<<<1, 32>>>(integers<int>(256), -2u, n);
}
CASE(readsAfterWriting) {
  int *x = integers<int>(n + 32), *y = integers<int>(n);
  readsAfterWriting<<<2, 32>>>(x, y, zeros<int>(n), n);
  readsAfterWriting<<<2, 32>>>(x, x, y, n);
  readsAfterWriting<<<2, 32>>>(x, y, y, n);
  readsAfterWriting<<<1, 32>>>(x, y, x + 32, n);
}
CASE(runningSum) {
  int *y = integers<int>(2 * n + 12);
  runningSum<<<1, 2>>>(integers<int>(2 * n + 12) + 4, y + 4, n);
  runningSum<<<1, 2>>>(y + 4, y + 4, n);
}
CASE(tables) {
  int *y = integers<int>(n + 8);
  tables<<<2, 32>>>(y, integers<int>(8), integers<int>(n / 8 + 1), nullptr, 8, n);
  tables<<<1, 2>>>(y, y, integers<int>(n / 2 + 1), integers<int>(n), 2, n);
  tables<<<1, 1>>>(y, integers<int>(8), y, nullptr, 8, n);
}
CASE(slice) {
  int *x = integers<int>(2 * n + 32);
  slice(x, zeros<int>(n), zeros<int>(n), 8, 16, n);
  if (n <= 8)
    slice(x, x + 8, zeros<int>(n), 8, 16, n);
}
CASE(takenNames) { takenNames<<<2, 32>>>(integers<int>(n), n); }
