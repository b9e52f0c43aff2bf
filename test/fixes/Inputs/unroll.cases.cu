CASE(large) { large<<<1, 4>>>(fractions<float>(64), zeros<float>(1)); }
CASE(counted) { counted<<<1, 4>>>(integers<float>(8, 50), zeros<int>(8), n % 9, 5); }
CASE(stalled) { stalled<<<1, dim3(4, 3)>>>(fractions<float>(n * 5), zeros<float>(1), n, 5); }
CASE(alsoOnHost) { alsoOnHost<<<1, 4>>>(integers<float>(8, 50), zeros<int>(4), n % 9, 5); }
