// about: A scalar, a vector and an array that are declared in a loop do not keep their values for the next pass.
// run: --group-size 1 --arg out=zeros:6 --arg n=2
// expect: uninitialized-read

kernel void variables_of_an_earlier_iteration(global int *out, int n) {
    for (int i = 0; i < n; i++) {
        int scalar;
        int2 pair[1];
        int array[4];
        if (i == 0)
            scalar = pair[0].y = array[n] = 1;
        out[3 * i] = scalar + 1; //~
        out[3 * i + 1] = pair[0].y + 1;
        out[3 * i + 2] = array[n] + 1;
    }
}
