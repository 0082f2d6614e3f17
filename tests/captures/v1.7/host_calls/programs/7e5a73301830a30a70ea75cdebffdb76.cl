
    kernel void store(global uint* field, uint first) { field[first + get_global_id(0)] = 7; }
    kernel void total(global uint* terms, uint first, global uint* sums) {
      sums[get_global_id(0)] += terms[first + get_global_id(0)];
    }
    kernel void lane(global uint2* pairs, int second) {
      if (second) pairs[get_global_id(0)].y = 1; else pairs[get_global_id(0)].x = 1;
    }
    void paint_at(write_only image2d_t canvas, int2 at) { write_imageui(canvas, at, (uint4)1); }
    kernel void paint(write_only image2d_t picture, int row) { paint_at(picture, (int2)(get_global_id(0), row)); }
    kernel void follow(global ulong* links) { *(global uint*)links[0] = 7; }
    typedef struct { ulong address; int pad; } Link;
    kernel void follow_value(Link link) { *(global uint*)link.address = 7; }
  