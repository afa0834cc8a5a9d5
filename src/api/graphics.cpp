// af/graphics.h. Kiln draws nothing, but programs that could must still link.
#include <af/graphics.h>

#include "api/guard.hpp"
#include "core/environment.hpp"

// A definition that differs from its declaration would otherwise be a new overload, and leave a symbol
// missing.
#pragma GCC diagnostic error "-Wmissing-declarations"

namespace {

af_err refuse(const char* function) {
    return kiln::api::guard(function, [] {
        if (kiln::core::environmentFlag("AF_DISABLE_GRAPHICS")) return;
        kiln::core::fail(kiln::core::Status::noGraphics,
                         "Kiln has no graphics: saveImage writes a picture to a file, and with "
                         "AF_DISABLE_GRAPHICS=1 this call does nothing");
    });
}

/// Where graphics are disabled, a window is null and closed.
template <class T>
af_err answer(const char* function, T* out, T value) {
    const af_err code = refuse(function);
    if (code == AF_SUCCESS && out != nullptr) *out = value;
    return code;
}

}  // namespace

#define NO_GRAPHICS refuse(__func__)
#define THROW_NO_GRAPHICS kiln::api::check(__func__, NO_GRAPHICS)

af_err af_create_window(af_window* out, int, int, const char*) { return answer(__func__, out, af_window{}); }
af_err af_set_position(af_window, unsigned, unsigned) { return NO_GRAPHICS; }
af_err af_set_title(af_window, const char*) { return NO_GRAPHICS; }
af_err af_set_size(af_window, unsigned, unsigned) { return NO_GRAPHICS; }
af_err af_draw_image(af_window, af_array, const af_cell*) { return NO_GRAPHICS; }
af_err af_draw_plot(af_window, af_array, af_array, const af_cell*) { return NO_GRAPHICS; }
af_err af_draw_plot3(af_window, af_array, const af_cell*) { return NO_GRAPHICS; }
af_err af_draw_plot_nd(af_window, af_array, const af_cell*) { return NO_GRAPHICS; }
af_err af_draw_plot_2d(af_window, af_array, af_array, const af_cell*) { return NO_GRAPHICS; }
af_err af_draw_plot_3d(af_window, af_array, af_array, af_array, const af_cell*) { return NO_GRAPHICS; }
af_err af_draw_scatter(af_window, af_array, af_array, af_marker_type, const af_cell*) { return NO_GRAPHICS; }
af_err af_draw_scatter3(af_window, af_array, af_marker_type, const af_cell*) { return NO_GRAPHICS; }
af_err af_draw_scatter_nd(af_window, af_array, af_marker_type, const af_cell*) { return NO_GRAPHICS; }
af_err af_draw_scatter_2d(af_window, af_array, af_array, af_marker_type, const af_cell*) {
    return NO_GRAPHICS;
}
af_err af_draw_scatter_3d(af_window, af_array, af_array, af_array, af_marker_type, const af_cell*) {
    return NO_GRAPHICS;
}
af_err af_draw_hist(af_window, af_array, double, double, const af_cell*) { return NO_GRAPHICS; }
af_err af_draw_surface(af_window, af_array, af_array, af_array, const af_cell*) { return NO_GRAPHICS; }
af_err af_draw_vector_field_nd(af_window, af_array, af_array, const af_cell*) { return NO_GRAPHICS; }
af_err af_draw_vector_field_3d(af_window, af_array, af_array, af_array, af_array, af_array, af_array,
                               const af_cell*) {
    return NO_GRAPHICS;
}
af_err af_draw_vector_field_2d(af_window, af_array, af_array, af_array, af_array, const af_cell*) {
    return NO_GRAPHICS;
}
af_err af_grid(af_window, int, int) { return NO_GRAPHICS; }
af_err af_set_axes_limits_compute(af_window, af_array, af_array, af_array, bool, const af_cell*) {
    return NO_GRAPHICS;
}
af_err af_set_axes_limits_2d(af_window, float, float, float, float, bool, const af_cell*) {
    return NO_GRAPHICS;
}
af_err af_set_axes_limits_3d(af_window, float, float, float, float, float, float, bool, const af_cell*) {
    return NO_GRAPHICS;
}
af_err af_set_axes_titles(af_window, const char*, const char*, const char*, const af_cell*) {
    return NO_GRAPHICS;
}
af_err af_set_axes_label_format(af_window, const char*, const char*, const char*, const af_cell*) {
    return NO_GRAPHICS;
}
af_err af_show(af_window) { return NO_GRAPHICS; }
af_err af_is_window_closed(bool* out, af_window) { return answer(__func__, out, true); }
af_err af_set_visibility(af_window, bool) { return NO_GRAPHICS; }
af_err af_destroy_window(af_window) { return NO_GRAPHICS; }

namespace af {

Window::Window() { THROW_NO_GRAPHICS; }
Window::Window(const char*) { THROW_NO_GRAPHICS; }
Window::Window(int, int, const char*) { THROW_NO_GRAPHICS; }
Window::Window(af_window window) : wnd(window) {}
void Window::setPos(unsigned, unsigned) { THROW_NO_GRAPHICS; }
void Window::setTitle(const char*) { THROW_NO_GRAPHICS; }
void Window::setSize(unsigned, unsigned) { THROW_NO_GRAPHICS; }
void Window::setColorMap(ColorMap cmap) { cell.cmap = cmap; }
void Window::image(const array&, const char*) { THROW_NO_GRAPHICS; }
void Window::plot3(const array&, const char*) { THROW_NO_GRAPHICS; }
void Window::plot(const array&, const char*) { THROW_NO_GRAPHICS; }
void Window::plot(const array&, const array&, const array&, const char*) { THROW_NO_GRAPHICS; }
void Window::plot(const array&, const array&, const char*) { THROW_NO_GRAPHICS; }
void Window::scatter(const array&, markerType, const char*) { THROW_NO_GRAPHICS; }
void Window::scatter(const array&, const array&, const array&, markerType, const char*) { THROW_NO_GRAPHICS; }
void Window::scatter(const array&, const array&, markerType, const char*) { THROW_NO_GRAPHICS; }
void Window::scatter3(const array&, markerType, const char*) { THROW_NO_GRAPHICS; }
void Window::hist(const array&, double, double, const char*) { THROW_NO_GRAPHICS; }
void Window::surface(const array&, const char*) { THROW_NO_GRAPHICS; }
void Window::surface(const array&, const array&, const array&, const char*) { THROW_NO_GRAPHICS; }
void Window::vectorField(const array&, const array&, const char*) { THROW_NO_GRAPHICS; }
void Window::vectorField(const array&, const array&, const array&, const array&, const array&, const array&,
                         const char*) {
    THROW_NO_GRAPHICS;
}
void Window::vectorField(const array&, const array&, const array&, const array&, const char*) {
    THROW_NO_GRAPHICS;
}
void Window::setAxesLimits(const array&, const array&, bool) { THROW_NO_GRAPHICS; }
void Window::setAxesLimits(const array&, const array&, const array&, bool) { THROW_NO_GRAPHICS; }
void Window::setAxesLimits(float, float, float, float, bool) { THROW_NO_GRAPHICS; }
void Window::setAxesLimits(float, float, float, float, float, float, bool) { THROW_NO_GRAPHICS; }
void Window::setAxesTitles(const char*, const char*, const char*) { THROW_NO_GRAPHICS; }
void Window::setAxesLabelFormat(const char*, const char*, const char*) { THROW_NO_GRAPHICS; }
void Window::grid(int, int) { THROW_NO_GRAPHICS; }
void Window::show() { THROW_NO_GRAPHICS; }
bool Window::close() { return THROW_NO_GRAPHICS, true; }
void Window::setVisibility(bool) { THROW_NO_GRAPHICS; }
Window::~Window() = default;

}  // namespace af
