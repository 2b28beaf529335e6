// The simulated GPUs behind both stand-in libraries. They are set by variables:
//
//   STANDIN_MINORS  a digit for each visible GPU: its minor number (default "01")
//   STANDIN_NODE    a name for the UUIDs (default "simulated")
//   STANDIN_FAULTS  a folder; a file such as lost0, hang1, blank0 or frozen1 in it
//                   is a fault of that GPU for as long as it is there
//
// With the file "miscount", the energy counters run 10% fast. Power follows the
// curve of the simulated deployment, by minor number.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char *minors(void) { return getenv("STANDIN_MINORS") ? getenv("STANDIN_MINORS") : "01"; }
static int gpu_count(void) { return strlen(minors()); }
static int minor_of(int gpu) { return minors()[gpu] - '0'; }

static int has_fault(const char *name, int gpu) {
  char path[4096];
  if (!getenv("STANDIN_FAULTS")) return 0;
  snprintf(path, sizeof path, gpu < 0 ? "%s/%s" : "%s/%s%d", getenv("STANDIN_FAULTS"), name, gpu);
  return access(path, F_OK) == 0;
}

// Returns whether the GPU is lost, once it has stopped hanging.
static int is_lost(int gpu) {
  while (has_fault("hang", gpu)) usleep(20000);
  return has_fault("lost", gpu);
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_REALTIME, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

static double phase(int gpu, double t) { return 2 * M_PI * fmod(t, 20) / 20 + minor_of(gpu); }
static double watts(int gpu, double t) { return 500 + 60 * sin(phase(gpu, t)); }

static double millijoules(int gpu, double t) {
  double joules = 500 * (t - 1.7e9) - 60 * 20 / (2 * M_PI) * cos(phase(gpu, t));
  return 1000 * joules * (has_fault("miscount", -1) ? 1.1 : 1);
}

#define MODEL "Simulated GPU"
#define DRIVER "999.1"
#define UUID(gpu) "GPU-%s-%d", getenv("STANDIN_NODE") ? getenv("STANDIN_NODE") : "simulated", minor_of(gpu)
#define BUS_OF(gpu) (0xe0 + minor_of(gpu))
enum { UTILIZATION = 87, SM_MHZ = 1980, CELSIUS = 61, USED_MIB = 4096, LIMIT_W = 700 };
