/* `photo FILE` writes a test picture. `photo FILE RESULT` checks that RESULT is that picture, sharpened. */
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 203, HEIGHT = 77 };

static unsigned char photo[HEIGHT][WIDTH][3], result[HEIGHT][WIDTH][3];

static int clamp(int value, int end) { return value < 0 ? 0 : value >= end ? end - 1 : value; }

static int sharpened(int x, int y, int part) {
    double blurred = 0;
    for (int down = -1; down <= 1; down++) {
        for (int right = -1; right <= 1; right++) {
            blurred += photo[clamp(y + down, HEIGHT)][clamp(x + right, WIDTH)][part] * (2 - abs(down)) * (2 - abs(right)) / 16.0;
        }
    }
    return clamp((int)(2.5 * photo[y][x][part] - 1.5 * blurred + 0.5), 256);
}

int main(int argc, char **argv) {
    for (size_t at = 0; at < sizeof photo; at++) ((unsigned char *)photo)[at] = (unsigned char)(at * at % 251 / 2 + at / 700);
    png_image png = {.version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGB};
    if (argc == 2) return !png_image_write_to_file(&png, argv[1], 0, photo, 0, NULL);
    if (!png_image_begin_read_from_file(&png, argv[2]) || png.width != WIDTH || png.height != HEIGHT) return 1;
    png.format = PNG_FORMAT_RGB;
    if (!png_image_finish_read(&png, NULL, result, 0, NULL)) return 1;
    for (int at = 0; at < WIDTH * HEIGHT * 3; at++) {
        const int x = at / 3 % WIDTH, y = at / 3 / WIDTH, found = result[y][x][at % 3], expected = sharpened(x, y, at % 3);
        /* A filter may round each sample to 8 bits. */
        if (abs(found - expected) > 2) return fprintf(stderr, "%d, not %d, at %d, %d\n", found, expected, x, y), 1;
    }
    return 0;
}
