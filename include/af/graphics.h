// Windows and plots. Kiln draws nothing: whatever would open or use a window gives AF_ERR_NO_GFX.
#pragma once

#include <af/array.h>
#include <af/defines.h>

typedef void* af_window;

/// A place in a window's grid.
typedef struct {
    int row;
    int col;
    const char* title;
    af_colormap cmap;
} af_cell;

KILN_BEGIN_C

// Drawing.
AFAPI af_err af_draw_image(af_window wind, af_array in, const af_cell* props);
AF_DEPRECATED("use af_draw_plot_nd or af_draw_plot_2d")
AFAPI af_err af_draw_plot(af_window wind, af_array X, af_array Y, const af_cell* props);
AF_DEPRECATED("use af_draw_plot_nd or af_draw_plot_3d")
AFAPI af_err af_draw_plot3(af_window wind, af_array P, const af_cell* props);
AFAPI af_err af_draw_plot_nd(af_window wind, af_array P, const af_cell* props);
AFAPI af_err af_draw_plot_2d(af_window wind, af_array X, af_array Y, const af_cell* props);
AFAPI af_err af_draw_plot_3d(af_window wind, af_array X, af_array Y, af_array Z, const af_cell* props);
AF_DEPRECATED("use af_draw_scatter_nd or af_draw_scatter_2d")
AFAPI af_err af_draw_scatter(af_window wind, af_array X, af_array Y, af_marker_type marker,
                             const af_cell* props);
AF_DEPRECATED("use af_draw_scatter_nd or af_draw_scatter_3d")
AFAPI af_err af_draw_scatter3(af_window wind, af_array P, af_marker_type marker, const af_cell* props);
AFAPI af_err af_draw_scatter_nd(af_window wind, af_array P, af_marker_type marker, const af_cell* props);
AFAPI af_err af_draw_scatter_2d(af_window wind, af_array X, af_array Y, af_marker_type marker,
                                const af_cell* props);
AFAPI af_err af_draw_scatter_3d(af_window wind, af_array X, af_array Y, af_array Z, af_marker_type marker,
                                const af_cell* props);
AFAPI af_err af_draw_hist(af_window wind, af_array X, double minval, double maxval, const af_cell* props);
AFAPI af_err af_draw_surface(af_window wind, af_array xVals, af_array yVals, af_array S,
                             const af_cell* props);
AFAPI af_err af_draw_vector_field_nd(af_window wind, af_array points, af_array directions,
                                     const af_cell* props);
AFAPI af_err af_draw_vector_field_3d(af_window wind, af_array xPoints, af_array yPoints, af_array zPoints,
                                     af_array xDirs, af_array yDirs, af_array zDirs, const af_cell* props);
AFAPI af_err af_draw_vector_field_2d(af_window wind, af_array xPoints, af_array yPoints, af_array xDirs,
                                     af_array yDirs, const af_cell* props);

// Windows and their axes.
AFAPI af_err af_create_window(af_window* out, int width, int height, const char* title);
AFAPI af_err af_set_position(af_window wind, unsigned x, unsigned y);
AFAPI af_err af_set_title(af_window wind, const char* title);
AFAPI af_err af_set_size(af_window wind, unsigned w, unsigned h);
AFAPI af_err af_grid(af_window wind, int rows, int cols);
AFAPI af_err af_set_axes_limits_compute(af_window wind, af_array x, af_array y, af_array z, bool exact,
                                        const af_cell* props);
AFAPI af_err af_set_axes_limits_2d(af_window wind, float xmin, float xmax, float ymin, float ymax, bool exact,
                                   const af_cell* props);
AFAPI af_err af_set_axes_limits_3d(af_window wind, float xmin, float xmax, float ymin, float ymax, float zmin,
                                   float zmax, bool exact, const af_cell* props);
AFAPI af_err af_set_axes_titles(af_window wind, const char* xtitle, const char* ytitle, const char* ztitle,
                                const af_cell* props);
AFAPI af_err af_set_axes_label_format(af_window wind, const char* xformat, const char* yformat,
                                      const char* zformat, const af_cell* props);
AFAPI af_err af_show(af_window wind);
AFAPI af_err af_is_window_closed(bool* out, af_window wind);
AFAPI af_err af_set_visibility(af_window wind, bool is_visible);
AFAPI af_err af_destroy_window(af_window wind);

KILN_END_C

#ifdef __cplusplus
namespace af {

/// It compiles and links, but whatever would open or use a window throws AF_ERR_NO_GFX.
class AFAPI Window {
public:
    Window();
    Window(const char* title);
    Window(int width, int height, const char* title = "ArrayFire");
    Window(af_window window);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();  // NOLINT(performance-trivially-destructible): programs link to it

    af_window get() const { return wnd; }
    /// Picks the cell that the next call draws in.
    Window& operator()(int r, int c) {
        cell.row = r;
        cell.col = c;
        return *this;
    }

    // Drawing.
    void image(const array& in, const char* title = nullptr);
    AF_DEPRECATED("use plot")
    void plot3(const array& in, const char* title = nullptr);
    void plot(const array& in, const char* title = nullptr);
    void plot(const array& X, const array& Y, const array& Z, const char* title = nullptr);
    void plot(const array& X, const array& Y, const char* title = nullptr);
    void scatter(const array& in, markerType marker = AF_MARKER_POINT, const char* title = nullptr);
    void scatter(const array& X, const array& Y, const array& Z, markerType marker = AF_MARKER_POINT,
                 const char* title = nullptr);
    void scatter(const array& X, const array& Y, markerType marker = AF_MARKER_POINT,
                 const char* title = nullptr);
    AF_DEPRECATED("use scatter")
    void scatter3(const array& P, markerType marker = AF_MARKER_POINT, const char* title = nullptr);
    void hist(const array& X, double minval, double maxval, const char* title = nullptr);
    void surface(const array& S, const char* title = nullptr);
    void surface(const array& xVals, const array& yVals, const array& S, const char* title = nullptr);
    void vectorField(const array& points, const array& directions, const char* title = nullptr);
    void vectorField(const array& xPoints, const array& yPoints, const array& zPoints, const array& xDirs,
                     const array& yDirs, const array& zDirs, const char* title = nullptr);
    void vectorField(const array& xPoints, const array& yPoints, const array& xDirs, const array& yDirs,
                     const char* title = nullptr);

    // The window and its axes.
    void setPos(unsigned x, unsigned y);
    void setTitle(const char* title);
    void setSize(unsigned w, unsigned h);
    void setColorMap(ColorMap cmap);
    void setAxesLimits(const array& x, const array& y, bool exact = false);
    void setAxesLimits(const array& x, const array& y, const array& z, bool exact = false);
    void setAxesLimits(float xmin, float xmax, float ymin, float ymax, bool exact = false);
    void setAxesLimits(float xmin, float xmax, float ymin, float ymax, float zmin, float zmax,
                       bool exact = false);
    void setAxesTitles(const char* xtitle = "X-Axis", const char* ytitle = "Y-Axis",
                       const char* ztitle = nullptr);
    void setAxesLabelFormat(const char* xformat = "4.1%f", const char* yformat = "4.1%f",
                            const char* zformat = nullptr);
    void grid(int rows, int cols);
    void show();
    bool close();
    void setVisibility(bool isVisible);

private:
    af_window wnd = nullptr;
    af_cell cell = {-1, -1, nullptr, AF_COLORMAP_DEFAULT};
};

}  // namespace af
#endif
