void run(float *x, int n);
void again(float *x, signed char *bytes, int n);

CASE(run) { run(fractions<float>(n), n); }
CASE(again) { again(fractions<float>(n + 31), integers<signed char>(n), n); }
