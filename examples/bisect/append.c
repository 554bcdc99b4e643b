/* The benchmark of docs/bisect.md: the CPU time that cJSON takes to append to one array. */
#include <stdio.h>
#include <time.h>
#include "cJSON.h"

enum { ITEMS = 5000 };

int main(void) {
  cJSON *array = cJSON_CreateArray();
  clock_t start = clock();
  for (int i = 0; i < ITEMS; i++) cJSON_AddItemToArray(array, cJSON_CreateNumber(i));
  double milliseconds = 1000.0 * (clock() - start) / CLOCKS_PER_SEC;
  printf("case,value,unit\nappend,%f,ms\n", milliseconds);
  return cJSON_GetArraySize(array) != ITEMS;
}
