
typedef struct Node { global struct Node* next; ulong value; } Node;
kernel void reverse(global Node* head) {
  global Node* previous = 0;
  global Node* node = head->next;
  while (node) {
    global Node* next = node->next;
    node->value = head->value += node->value;
    node->next = previous;
    previous = node;
    node = next;
  }
  head->next = previous;
}
kernel void wait_for_host(volatile global uint* flag) {
  for (ulong tries = 0; tries < 4000000000 && !atomic_or(flag, 0); ++tries) {}
  flag[1] = flag[0];
}
