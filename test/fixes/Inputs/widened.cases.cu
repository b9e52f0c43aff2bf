CASE(lateCast) { runLateCast(fractions<float>(n), n); }
CASE(shifted) { runShifted(fractions<float>(n), zeros<float>(n), n); }
CASE(planes) { runPlanes(fractions<float>(6 * n), 2, 3, n); }
CASE(strided) { runStrided(fractions<float>(n), n); }
