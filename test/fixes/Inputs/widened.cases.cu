CASE(lateCast) { runLateCast(fractions<float>(n), n); }
CASE(shifted) { runShifted(fractions<float>(n), zeros<float>(n), n); }
CASE(planes) { runPlanes(fractions<float>(6 * n), 2, 3, n); }
CASE(strided) { runStrided(fractions<float>(n), n); }
CASE(triangle) { runTriangle(fractions<float>(210), n % 20 + 1); }
CASE(batches) { runBatches(fractions<float>(2 * n), n, 2, 1); }
