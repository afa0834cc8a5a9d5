/* A whole program in C99, on the default backend. */
#include <arrayfire.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(bool holds, const char* what, int line) {
    if (holds) return;
    fprintf(stderr, "line %d: expected %s\n", line, what);
    ++failures;
}

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define SUCCEEDS(call) EXPECT((call) == AF_SUCCESS)

int main(void) {
    const float values[] = {1, 2, 3, 4, 5, 6};
    const dim_t dims[] = {2, 3};
    const af_seq lastColumn[] = {{1, 1, 0}, {-1, -1, 1}};
    af_array matrix = NULL, squares = NULL, column = NULL, untouched = NULL;
    unsigned long long launchesBefore = 0, launchesAfter = 0;
    float read[2] = {0, 0};
    double total = 0;
    char* message = NULL;

    EXPECT(strcmp(KILN_VERSION, PROJECT_VERSION) == 0);
    SUCCEEDS(kiln_get_counter(&launchesBefore, KILN_COUNTER_LAUNCHES));
    SUCCEEDS(af_create_array(&matrix, values, 2, dims, f32));
    SUCCEEDS(af_mul(&squares, matrix, matrix, false));
    SUCCEEDS(af_sum_all(&total, NULL, squares));
    EXPECT(total == 91);
    SUCCEEDS(kiln_get_counter(&launchesAfter, KILN_COUNTER_LAUNCHES));
    EXPECT(launchesAfter > launchesBefore);

    EXPECT(af_sum(&untouched, matrix, 4) == AF_ERR_ARG);
    EXPECT(untouched == NULL);
    af_get_last_error(&message, NULL);
    EXPECT(strstr(message, "af_sum: dim is 4") == message);
    SUCCEEDS(af_free_host(message));

    SUCCEEDS(af_index(&column, squares, 2, lastColumn));
    SUCCEEDS(af_release_array(squares));
    SUCCEEDS(af_get_data_ptr(read, column));
    EXPECT(read[0] == 25 && read[1] == 36);

    SUCCEEDS(af_release_array(column));
    SUCCEEDS(af_release_array(matrix));
    return failures == 0 ? 0 : 1;
}
