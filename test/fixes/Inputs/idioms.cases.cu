CASE(launch) {
  for (int plane : {1, 5, 8})
    launch(fractions<float>(n), fractions<float>(3), plane, n);
}
CASE(increments) {
  for (int incx : {1, 2})
    for (int incy : {1, 3})
      increments<<<2, 32>>>(fractions<float>(n * incx), incx, fractions<float>(n * incy), incy, n);
}
CASE(perChannel) {
  for (int plane : {1, 5, 8})
    perChannel<<<2, 32>>>(fractions<float>(n), fractions<float>(3), plane, n);
}
CASE(someElements) { someElements<<<2, 32>>>(fractions<float>(n), fractions<float>(n), n); }
CASE(optional) {
  optional<<<2, 32>>>(fractions<float>(n), fractions<float>(n), zeros<float>(n), n);
  optional<<<2, 32>>>(fractions<float>(n), nullptr, zeros<float>(n), n);
}
CASE(eachBranch) { eachBranch<<<2, 32>>>(fractions<float>(n), zeros<float>(n), n); }
CASE(chained) { chained<<<2, 32>>>(fractions<float>(n), fractions<float>(n), 0.9f, 0.1f, n); }
CASE(tiles) { tiles<<<3, 32>>>(fractions<float>(3 * n), n); }
CASE(byHand) { byHand<<<1, 32>>>(fractions<float>(n), zeros<float>(n), n); }
