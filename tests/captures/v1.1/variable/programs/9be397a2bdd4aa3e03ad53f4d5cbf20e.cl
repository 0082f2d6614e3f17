global uint amount = 7;
kernel void add(global uint* data) { data[0] += amount++; }