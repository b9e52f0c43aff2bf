CASE(histogram) { histogram<<<1, 8>>>(integers<int>(n, 99), zeros<int>(128), n); }
CASE(lookUp) { lookUp<<<1, 32>>>(integers<int>(n, 16), zeros<double>(n), 0.3, n); }
CASE(keepPositive) { keepPositive<<<1, 4>>>(fractions<double>(n), zeros<double>(4), n); }
