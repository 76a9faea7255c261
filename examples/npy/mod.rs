//! The recipes' reader of `.npy` tables: any real type, in either byte order and either layout, as `f64`.

use std::fs::File;
use std::path::Path;

use half::f16;
use memmap2::Mmap;
use ndarray::{Slice, prelude::*};
use ndarray_npy::npy::header::Header;
use ndarray_ops::{Primitive, prelude::*};

use crate::Result;

/// The file is mapped, so only the rows that are asked for take memory.
pub struct Table {
    pub shape: (usize, usize),
    /// As NumPy writes it: `<f8` is a little-endian float of 8 bytes.
    dtype: String,
    is_fortran: bool,
    file: Mmap,
    data_start: usize,
}

impl Table {
    pub fn open(path: &Path) -> Result<Self> {
        if !path.metadata()?.is_file() {
            return Err("it is a directory or a pipe, but a .npy file is needed".into());
        }
        // SAFETY: nothing may change the file while it is mapped.
        let file = unsafe { Mmap::map(&File::open(path)?)? };
        if file.starts_with(b"PK\x03\x04") {
            return Err("it is a zip archive, such as .npz, but one array from np.save is needed".into());
        }
        let mut data = &file[..];
        let header = Header::from_reader(&mut data).map_err(|_| "it has no .npy header: write it with np.save")?;
        let [height, width] = header.shape[..] else {
            return Err(format!("it has the shape {:?}, but a 2-D table of numbers is needed", header.shape).into());
        };
        let dtype = header.type_descriptor.to_string().trim_matches('\'').to_owned();
        let data_start = file.len() - data.len();
        let table = Self { shape: (height, width), dtype, is_fortran: header.layout.is_fortran(), file, data_start };
        // Reading no rows checks the type and the length.
        table.rows(..0)?;
        Ok(table)
    }

    /// `table[range].astype(float)`
    pub fn rows(&self, range: impl Into<Slice>) -> Result<Array2<f64>> {
        let range = range.into();
        match self.dtype.trim_start_matches(['<', '>', '|']) {
            "b1" => self.decode(range, |[byte]| byte != 0),
            "i1" => self.decode(range, i8::from_le_bytes),
            "i2" => self.decode(range, i16::from_le_bytes),
            "i4" => self.decode(range, i32::from_le_bytes),
            "i8" => self.decode(range, i64::from_le_bytes),
            "u1" => self.decode(range, u8::from_le_bytes),
            "u2" => self.decode(range, u16::from_le_bytes),
            "u4" => self.decode(range, u32::from_le_bytes),
            "u8" => self.decode(range, u64::from_le_bytes),
            "f2" => self.decode(range, f16::from_le_bytes),
            "f4" => self.decode(range, f32::from_le_bytes),
            "f8" => self.decode(range, f64::from_le_bytes),
            _ => Err(format!("its dtype is {}, but real numbers of up to 64 bits are needed", self.dtype).into()),
        }
    }

    fn decode<A: Primitive, const N: usize>(&self, range: Slice, read: impl Fn([u8; N]) -> A) -> Result<Array2<f64>> {
        let (elements, rest) = self.file[self.data_start..].as_chunks::<N>();
        let (height, width) = self.shape;
        if height.checked_mul(width) != Some(elements.len()) || !rest.is_empty() {
            let found = elements.len();
            return Err(format!("it holds {found} numbers for {height} by {width}: it is cut short or added to").into());
        }
        let is_big_endian = self.dtype.starts_with('>');
        let table = ArrayView2::from_shape(self.shape.set_f(self.is_fortran), elements)?;
        let numbers = table.slice_axis(Axis(0), range).mapv(|mut bytes| {
            if is_big_endian {
                bytes.reverse();
            }
            read(bytes)
        });
        Ok(numbers.cast()?)
    }
}
