// One program for every backend: it is compiled natively and to WASI.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifndef __wasi__
#include <arpa/inet.h>
#endif

extern char **environ;
static char buffer[65536];

static int copy(FILE *from) {
  if (!from) return 1;
  for (size_t length; (length = fread(buffer, 1, sizeof buffer, from));) fwrite(buffer, 1, length, stdout);
  return 0;
}

#define IS(verb) (strcmp(argv[1], verb) == 0)

int main(int argc, char **argv) {
  setbuf(stdout, NULL);
  if (IS("exit")) return fputs("out\xff", stdout), fputs("err", stderr), atoi(argv[2]);
  if (IS("args")) for (int index = 2; index < argc; index++) printf("<%s>", argv[index]);
  if (IS("env")) for (char **entry = environ; *entry; entry++) puts(*entry);
  if (IS("cat")) return copy(argc > 2 ? fopen(argv[2], "r") : stdin);
  if (IS("write")) {
    FILE *file = fopen(argv[2], "w");
    return !file || fputs("written", file) < 0 || fclose(file);
  }
  if (IS("flood")) for (int round = 0; round < 1600; round++) fwrite(buffer, 1, sizeof buffer, round % 2 ? stdout : stderr);
  if (IS("sleep")) puts("begun"), usleep(atoi(argv[2]) * 1000), puts("ended");
  if (IS("spin")) for (puts("begun");;) ((volatile char *)buffer)[0]++;
  if (IS("hold")) for (int megabytes = atoi(argv[2]); megabytes--;) {
    volatile char *block = malloc(1 << 20);
    if (!block) return 1;
    for (int offset = 0; offset < 1 << 20; offset += 4096) block[offset] = 1;
  }
#ifdef __wasi__
  return 0;
#else
  if (IS("fork")) for (int children = atoi(argv[2]); children--;) {
    int child = fork();
    if (child < 0) return 1;
    if (!child) return sleep(100);
  }
  if (IS("tree")) return fork() ? puts("begun") : setsid(), sleep(100);
  if (IS("connect")) {
    struct sockaddr_in address = {AF_INET, htons(atoi(argv[2])), {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof address) != 0;
  }
#endif
}
