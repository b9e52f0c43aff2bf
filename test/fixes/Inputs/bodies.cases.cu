// Sums may be made in another order, so their terms are small whole numbers.
CASE(launch) {
  launch(integers<float>(2 * n, 3), fractions<double>(n), integers<__half>(n, 2),
         fractions<__nv_bfloat16>(n), zeros<__nv_fp8_e4m3>(n), integers<signed char>(n), n);
}
CASE(branches) {
  branches<<<2, 32>>>(fractions<float>(n), fractions<float>(n), zeros<float>(n), fractions<float>(1), n);
}
CASE(largest) { largest<<<2, 32>>>(integers<int>(n, 100000), zeros<int>(1), n); }
CASE(countPositive) { countPositive<<<2, 32>>>(fractions<float>(n), zeros<int>(1), n); }
CASE(treeSum) { treeSum<<<3, 64>>>(integers<int>(3 * n), zeros<int>(3), n); }
CASE(temporary) { temporary<<<2, 32>>>(fractions<float>(n), n); }
CASE(groups) { groups<<<2, 64>>>(fractions<float>(4 * n), zeros<float>(4 * n), n); }
CASE(constView) { constView<<<3, 32>>>(fractions<float>(3 * n), n); }
