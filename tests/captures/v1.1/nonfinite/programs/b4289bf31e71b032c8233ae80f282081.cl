
kernel void scale(global int* values, int factor) { values[get_global_id(0)] *= factor; }
kernel void store(global int* values, ulong address) { *(volatile global int*)address = values[0]; }
kernel void put(global float* values, float value) { values[5] = value; }
