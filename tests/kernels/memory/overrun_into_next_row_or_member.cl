// about: Subscripts that leave their row or member, though not the variable around it. Indexing all rows through a
// pointer to the first element is fine.
// run: --groups 1 --group-size 4 --arg out=zeros:4 --arg order=1,4,0,2 --arg n=3
// expect: out-of-bounds

typedef struct { int keys[3]; int values[3]; } Table;

kernel void overrun_into_next_row_or_member(global int *out, global const int *order, int n) {
    local int tile[3][4];
    int lid = get_local_id(0);
    for (int i = lid; i < 12; i += 4) (&tile[0][0])[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[lid] = tile[1][lid - 1]; //~
    out[lid] += tile[lid / 4][order[lid]];
    Table table = {0};
    table.keys[n]++;
    int last = 3;
    Table other = {0};
    out[lid] += other.keys[last];
}
