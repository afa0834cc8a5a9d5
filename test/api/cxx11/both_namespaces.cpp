// As many ArrayFire programs begin. It compiles only while <arrayfire.h> does not bring std::array with it.
#include <arrayfire.h>

#include <iostream>

using namespace std;
using namespace af;

array doubled(const array& in) { return 2 * in; }
