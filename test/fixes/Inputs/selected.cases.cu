CASE(histogram) { histogram<<<1, 8>>>(integers<int>(n, 99), zeros<int>(128), n); }
CASE(lookUp) { lookUp<<<1, 32>>>(integers<int>(n, 16), zeros<double>(n), 0.3, n); }
CASE(keepPositive) { keepPositive<<<1, 4>>>(fractions<double>(n), zeros<double>(4), n); }
CASE(byAxis) { byAxis<<<1, 8>>>(fractions<double>(3 * n), zeros<double>(8), 2, n % 3, n); }
CASE(spell) { spell<<<1, 32>>>(integers<int>(n, 32), zeros<char>(n), n); }
