// about: Recursion, pointers to functions in a table, and virtual calls.
// run: --groups 1 --group-size 4 --arg out=zeros:12
// result: out=0,2,8,34,0,-1,4,-3,9,4,9,12
// expect: clean

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ int twice(int x) { return 2 * x; }
__device__ int negated(int x) { return -x; }
__device__ int (*table[])(int) = {twice, negated};

struct Shape {
    __device__ virtual long area() const { return 9; }
};
struct Strip : Shape {
    __device__ explicit Strip(int own) : length(own) {}
    __device__ long area() const override { return 4 * length; }
    int length;
};

__global__ void calls(int *out) {
    const int t = threadIdx.x;
    out[t] = fibonacci(3 * t);
    out[4 + t] = table[t & 1](t);
    const Shape shape;
    const Strip strip(t);
    out[8 + t] = (t & 1 ? &strip : &shape)->area();
}
