// about: binary search; each step depends on a gather
// run: --groups 512 --group-size 128 --arg found=zeros:65536 --arg keys=random:65536 --arg sorted=iota:50000 --arg n=50000
kernel void search(global int* found, global const uint* keys, global const uint* sorted, int n) {
    uint key = keys[get_global_id(0)] & 0xffff;
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key) low = middle + 1;
        else high = middle;
    }
    found[get_global_id(0)] = low;
}
