// about: printf's conversions; output is ordered by group, then by barrier, then by item.
// run: --groups 2 --group-size 2

kernel void printing(void) {
    int id = get_global_id(0);
    printf("item %d:", id);
    printf(" %s\n", id % 2 ? "odd" : "even");
    barrier(0);
    if (id != 3) return;
    printf("%5d|%-5u|%05x|%#o|%+ld|%c|100%%\n", -id, id, 255, 8, 1l << 40, 'a' + id);
    printf("%f|%.2e|%g|%8.3f|%.2s\n", 0.5f * id, 1234.5, 1e-5f, -1.0 / id, "abc");
    printf("%v4hld|%2.1v2hlf|%#v2hhx|%v2hd|%v2lu\n", (int4)(1, -2, id, 4), (float2)(0.25f, 2), (uchar2)(250, 1),
           (short2)(-1, 2), (ulong2)(-1, 0));
}
