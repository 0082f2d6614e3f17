enum { AMOUNT = sizeof __FILE__ };
