// Counts the lines, words and characters of UTF-8 text: of the files named, or else of stdin.
// As a custom tool it gets {"text": "..."} on stdin, and counts that text.
//
//   clang --target=wasm32-wasi -Oz -s -o wordcount.wasm wordcount.c
#include <stdio.h>
#include <string.h>

static unsigned long lines, words, characters;
static int in_word, line_is_open;

static void count(int byte) {
  int is_space = byte == ' ' || (byte >= '\t' && byte <= '\r');
  words += !is_space && !in_word;
  in_word = !is_space;
  characters += (byte & 0xC0) != 0x80;
  lines += !line_is_open;
  line_is_open = byte != '\n';
}

// Tabwright writes a tool's arguments compactly, and escapes only quotes, backslashes and control characters.
static void count_json_string(void) {
  for (int byte; (byte = getchar()) != EOF && byte != '"'; count(byte)) {
    if (byte != '\\') continue;
    byte = getchar();
    if (byte == 'u') for (int digit = 0; digit < 4; digit++) getchar();
    byte = byte == 'n' ? '\n' : byte == 't' || byte == 'r' || byte == 'f' ? ' ' : byte;
  }
}

static void count_stream(FILE *stream) {
  for (int byte; (byte = getc(stream)) != EOF;) count(byte);
  in_word = line_is_open = 0;
}

int main(int argc, char **argv) {
  for (int index = 1; index < argc; index++) {
    FILE *file = fopen(argv[index], "rb");
    if (!file) return perror(argv[index]), 1;
    count_stream(file);
    fclose(file);
  }
  if (argc == 1) {
    const char as_tool[] = "{\"text\":\"";
    char start[sizeof as_tool] = "";
    size_t length = fread(start, 1, sizeof as_tool - 1, stdin);
    if (strcmp(start, as_tool) == 0) count_json_string();
    else {
      for (size_t index = 0; index < length; index++) count((unsigned char)start[index]);
      count_stream(stdin);
    }
  }
  printf("{\"lines\": %lu, \"words\": %lu, \"characters\": %lu}\n", lines, words, characters);
}
