constexpr int Rows = 3;

CASE(launch) {
  const int cols = n < 1024 ? n : 1021, pitch = (cols + layout) * sizeof(float);
  const int length = Rows * (n + layout) + Rows;
  launch(fractions<float>(length), fractions<float>(length), integers<int>(Rows * 256),
         integers<unsigned char>(length, 256), n, Rows, cols, pitch);
}
CASE(whileLoop) { whileLoop<<<2, 32>>>(zeros<int>(n), n); }
CASE(declaredFirst) { declaredFirst<<<Rows, 32>>>(zeros<int>(Rows * n), n); }
CASE(adjacent) { adjacent<<<n / 256 + 1, 32>>>(fractions<float>(n), zeros<float>(n), n); }
CASE(intoRegisters) { intoRegisters<<<n / 128 + 1, 32>>>(integers<int>(n), zeros<int>(1), n); }
CASE(writtenOut) { writtenOut<<<n / 128 + 1, 32>>>(fractions<float>(n), zeros<float>(n), n); }
CASE(eachGuarded) { eachGuarded<<<n / 128 + 1, 32>>>(integers<int>(n), n); }
CASE(blockRow) { blockRow<<<Rows, 32>>>(integers<int>(Rows * n), zeros<int>(Rows), n); }
CASE(normalize) { normalize<<<2, 256>>>(fractions<float>(2 * n), fractions<float>(256), n); }
CASE(oneLine) { oneLine<<<1, 32>>>(integers<int>(n + 32), zeros<int>(1), n); }
CASE(lookUp) {
  lookUp<<<2, 32>>>(integers<int>(Rows, 5), fractions<float>(5 * n), zeros<float>(Rows * n), Rows, n);
}
CASE(callsHelper) { callsHelper<<<Rows, 32>>>(fractions<float>(Rows * n), fractions<float>(Rows), n); }
CASE(sumsInHelper) { sumsInHelper<<<Rows, 32>>>(integers<short>(Rows * n), zeros<int>(Rows), n); }
